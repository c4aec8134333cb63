"""Back ends with the mistakes of a first attempt."""

from reins_bridge.backend import Backend, Description, Identity, Joint


class Undescribed(Backend):
    def connect(self):
        pass

    def read(self):
        pass

    def write(self, position):
        pass


class Degrees(Undescribed):
    def connect(self):
        return Description("arm", Identity("1", "1", "1"), [Joint("waist", "degrees")])
