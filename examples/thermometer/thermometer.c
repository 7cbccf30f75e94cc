/* Stands for a vendor's driver for a Cortex-M4, which we get only as an archive. */
#include "thermometer.h"

#define CONTROL (*(volatile unsigned *)0x40012000)
#define STATUS (*(volatile unsigned *)0x40012004)
#define DATA (*(volatile unsigned *)0x40012008)

struct probe {
  int channel, span;
};

static probe probes[2];
static int span;

void thermometer_init(void) { span = 1650; }

probe *thermometer_open(int channel) {
  probes[channel] = (probe){channel, span};
  return &probes[channel];
}

int thermometer_read(const probe *handle) {
  CONTROL = 1U << handle->channel;
  while (!(STATUS & 1)) continue;
  return (int)(DATA & 0xfff) * handle->span / 4095 - 400;
}

int thermometer_watch(const probe *handle, void (*too_hot)(int tenths)) {
  const int tenths = thermometer_read(handle);
  if (tenths > 900) too_hot(tenths);
  return tenths;
}

int thermometer_supply_is_low(void) { return (board_supply_millivolts() - 2700) >> 31 & 1; }
