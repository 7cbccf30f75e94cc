# yaml-language-server: $schema=../../docs/architecture.schema.json
system: station
inputs:
  raw: unsigned short
  key: int
components:
  sensor:
    binary: libsensor.so
    contract: vendor/sensor.h
    function: sensor_celsius
    with: {raw: raw}
  band:
    binary: libsensor.so
    contract: vendor/sensor.h
    function: sensor_band
    with: {celsius: sensor.result}
  display:
    contract: station.h
    function: display_code
    with: {celsius: sensor.result, lamp: band.result}
  letter:
    binary: /lib/x86_64-linux-gnu/libc.so.6
    contract: station.h
    function: isalpha
    with: {c: key}
guarantees:
  - shows_reading: display.result % 1000 == sensor.result
  - takes_letters: key == 'Q' ==> letter.result == 1
