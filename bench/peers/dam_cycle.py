"""Times DAM's Guardrail, with joint limits only, on actions read as JSON. Prints each cycle in µs."""

import json
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import dam
import numpy as np
from dam.types.result import GuardDecision


def stackfile(limits: dict[str, Any], rate_hz: float) -> dict[str, Any]:
    """Radians throughout, one guard, and no recording: the least that holds positions and velocities."""
    params = {
        "joint_position_limits": {"lower": limits["lower"], "upper": limits["upper"]},
        "joint_velocity_limit": {"max_velocities": limits["velocity"]},
    }
    boundaries = {
        name: {"layer": "L1", "type": "single", "nodes": [{"callback": name, "params": given}]}
        for name, given in params.items()
    }
    return {
        "hardware": {"joint_names": limits["joints"], "degrees_mode": False},
        "guards": [{"L1": "motion"}],
        "safety": {"control_hz": rate_hz},
        "boundaries": boundaries,
        "tasks": {"follow": {"boundaries": list(boundaries)}},
    }


def main() -> None:
    setup = json.load(sys.stdin)
    period_s, warm_up = 1 / setup["rateHz"], setup["warmUp"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stack.yaml")
        file.write_text(json.dumps(stackfile(setup["limits"], setup["rateHz"])))
        rail = dam.Guardrail(str(file), quiet=True)

    # DAM takes its time step from the clock. In a tight loop it would clamp every action, its slow path.
    # So its clock advances a period a cycle, as Reins's virtual clock does.
    now_s = time.monotonic()
    dam.api.time = SimpleNamespace(monotonic=lambda: now_s)

    actions = np.array(setup["actions"])
    joints, cycles_us, clamped, due_s = actions[0], [], 0, 0.0
    for cycle, action in enumerate(actions):
        if setup["paced"] and cycle >= warm_up:
            time.sleep(max(0, due_s - time.monotonic()))
            due_s = time.monotonic() + period_s
        now_s += period_s
        start = time.perf_counter()
        joints = rail({"joints": joints, "action": action})
        cycles_us.append(1e6 * (time.perf_counter() - start))
        decisions = {result.decision for result in rail.last_results}
        assert decisions <= {GuardDecision.PASS, GuardDecision.CLAMP}, rail.last_results
        clamped += cycle >= warm_up and GuardDecision.CLAMP in decisions

    now_s += period_s
    step = rail({"joints": joints, "action": joints + 10}) - joints
    assert np.all(step < 1.1 * period_s * np.array(setup["limits"]["velocity"])), "DAM holds no limit."
    print(json.dumps({"cyclesUs": cycles_us[warm_up:], "clamped": clamped}))


if __name__ == "__main__":
    main()
