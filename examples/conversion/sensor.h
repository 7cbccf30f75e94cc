/* A vendor's conversions for a 12-bit sensor that spans -40 to 125 degrees Celsius.
 * The true temperature is raw * 165.0 / 4095 - 40. */

/* In hundredths of a degree, without a division or floating point. */
int centidegrees(int raw);

float degrees(int raw);

float fahrenheit(float celsius);
