/* Stands for a vendor's header, which we may not edit. */
#pragma once

typedef struct probe probe;

void thermometer_init(void);
probe *thermometer_open(int channel);

/* In tenths of a degree. */
int thermometer_read(const probe *handle);

/* Reads, and lets the board turn on its fan. */
int thermometer_watch(const probe *handle, void (*too_hot)(int tenths));

int board_supply_millivolts(void);
int thermometer_supply_is_low(void);
