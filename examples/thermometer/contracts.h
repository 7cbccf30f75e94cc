#include "thermometer.h"

/*@ ensures -400 <= \result <= 1250; */
int thermometer_read(const probe *handle);

/*@ requires \valid_function(too_hot);
    ensures -400 <= \result <= 1250; */
int thermometer_watch(const probe *handle, void (*too_hot)(int tenths));

/*@ assigns \nothing;
    ensures 3000 <= \result <= 3600; */
int board_supply_millivolts(void);

/*@ ensures \result == 0; */
int thermometer_supply_is_low(void);
