#include "sensor.h"

int centidegrees(int raw) { return (raw * 1031 >> 8) - 4000; }

float degrees(int raw) { return (float)raw * 0.0403f - 40.0f; }

float fahrenheit(float celsius) { return celsius * 1.8f + 32.0f; }
