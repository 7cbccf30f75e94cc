#include "thermometer.h"

probe *outside; /* stands for every parameter of this type */

void setup(void) {
  thermometer_init();
  outside = thermometer_open(1);
}
