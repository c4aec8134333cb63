"""Plays the lease vectors on the bridge's lease, and prints each case with what really happened."""

import json
import sys
from array import array
from pathlib import Path

from reins_bridge.lease import Keys, Lease
from reins_bridge.messages import command_of

vectors = json.loads(Path(sys.argv[1]).read_text())


def period(lease, event):
    command = event.get("command")
    if command:
        stop = array("d", sum(command["stop"] or [], [])).tobytes()
        command = command_of({**command, "stop": stop}, len(vectors["joints"]))
    position = lease.next(command, event["atMs"])
    written = list(position) if position and lease.has_acknowledged else None
    if written and event.get("writeFails"):
        lease.refused("refused")
        written = None
    fault = lease.fault and lease.fault["code"]
    state = {**lease.report, "fault": fault, "taken": lease.taken, "stopSteps": lease.stop_steps}
    return {"written": written, **({"state": state} if "state" in event else {})}


for case in vectors["cases"]:
    lease, holding, results, keys = Lease(vectors["leaseTtlMs"]), None, [], Keys()
    for event in case["events"]:
        result = {}
        if event["do"] == "connect":
            result = {"hello": {"epoch": lease.epoch, "holding": holding}}
            lease = Lease(vectors["leaseTtlMs"], lease.epoch, holding, keys)
        elif event["do"] != "close":
            result = period(lease, event)
            holding = result["written"] or holding
        results.append({**event, **result})
    print(json.dumps({**case, "events": results}))
