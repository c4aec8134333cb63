"""A stop that only one slow reading shows, which the next replaces before any state is sent."""

import time
from threading import Event

from mock_arm import NAMES, Hardware, say
from reins_bridge.backend import Reading
from reins_bridge.driver import Driver

may_end = Event()
stops = iter([True, False, False])


class Pressed(Hardware):
    def read(self):
        may_end.wait()
        return Reading(dict.fromkeys(NAMES, 1.0), time.monotonic(), stop=next(stops))

    def take_orders(self):
        pass


driver = Driver(Pressed.from_args([]))
driver.read(0)
may_end.set()
while driver.is_reading:
    time.sleep(0.01)
for _ in range(2):
    driver.read(1)
    say(stop=driver.sensed(NAMES)["stop"])
