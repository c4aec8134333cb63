"""All that is particular to nav2_msgs/action/NavigateToPose."""

from typing import Any, TypeAlias

from geometry_msgs.msg import PoseStamped

# ROS makes an action's classes when its package is built, so their types cannot be named here.
Generated: TypeAlias = Any


class NavigateToPose:
    def load_type(self) -> Generated:
        from nav2_msgs.action import NavigateToPose as Action

        return Action

    def fill_goal(self, goal: Generated, pose: PoseStamped) -> None:
        goal.pose = pose

    def remaining_m(self, feedback: Generated) -> float:
        return float(feedback.distance_remaining)

    def error(self, result: Generated) -> str:
        """Humble's result is empty."""
        code, text = getattr(result, "error_code", 0), getattr(result, "error_msg", "")
        return f"error {code} {text}".strip() if code else text
