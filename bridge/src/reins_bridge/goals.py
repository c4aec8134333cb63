"""A base's navigation goal, which lives no longer than the lease that it was given under."""

from reins_bridge.backend import Navigation, Triple
from reins_bridge.driver import Driver
from reins_bridge.lease import Lease
from reins_bridge.messages import Message, navigation_message


class Goals:
    def __init__(self, driver: Driver, lease: Lease) -> None:
        # For a state, while the newest goal is one that the driver was never given.
        self.refusal: Message = {}
        self._driver, self._lease = driver, lease
        self._goal: int | None = None
        self._lease_id: str | None = None

    def start(self, goal: int, pose: Triple) -> None:
        self.cancel()
        self._lease_id = self._lease.driving_id
        if not self._driver.description.navigates:
            self._refuse(goal, "It takes no goals.")
        elif self._lease_id is None:
            self._refuse(goal, "A goal came without the base's lease.")
        else:
            self._goal, self.refusal = goal, {}
            self._driver.navigate(goal, pose)

    def cancel(self, goal: int | None = None) -> None:
        """With no goal named, whichever there is."""
        if self._goal is not None and goal in (None, self._goal):
            self._goal = None
            self._driver.cancel()

    def follow_lease(self) -> None:
        if self._lease.driving_id != self._lease_id:
            self.cancel()

    def _refuse(self, goal: int, why: str) -> None:
        self.refusal = {"navigation": navigation_message(Navigation(goal, "failed", why))}
