"""A command topic that one controller hears, and on which only the bridge speaks."""

from rclpy.node import Node
from rclpy.qos import QoSProfile

from .node import TopicFault, other_type

# Reliable suits any subscriber. Not latched, so a controller that starts later gets no old target.
QOS = QoSProfile(depth=1)


class CommandTopic:
    def __init__(self, node: Node, message_type: type, topic: str) -> None:
        self._node = node
        self._publisher = node.create_publisher(message_type, topic, QOS)
        self.name: str = self._publisher.topic_name

    def check(self) -> None:
        if self._publisher.get_subscription_count() == 0:
            own = self._publisher.msg_type
            if wanted := other_type(self._node.get_subscriptions_info_by_topic(self.name), own):
                fix = "Add or drop --stamped." if "Twist" in own.__name__ else "Use a forward controller."
                raise TopicFault(f"{self.name} takes {wanted}, and the bridge sends {own.__name__}. {fix}")
            raise TopicFault(
                f"{self.name} has no subscriber. Is the controller loaded, and is that its topic?"
            )
        if self._node.count_publishers(self.name) > 1:
            nodes = sorted(info.node_name for info in self._node.get_publishers_info_by_topic(self.name))
            raise TopicFault(
                f"{self.name} has a second publisher. Leave only the bridge of: {', '.join(nodes)}."
            )

    def publish(self, message: object) -> None:
        """Whatever `check` says, since a stop must go out."""
        self._publisher.publish(message)
