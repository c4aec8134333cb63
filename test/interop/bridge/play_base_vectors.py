"""Plays the base's vectors on the bridge's lease, and prints each case with what really happened."""

import json
import sys
from array import array
from pathlib import Path

from reins_bridge.lease import Keys, Lease
from reins_bridge.messages import command_of
from reins_bridge.rest import Rest

vectors = json.loads(Path(sys.argv[1]).read_text())


def period(lease, rest, event):
    lease.observe(rest.update([event.get("speed", 0), 0, 0], event["atMs"]))
    if command := event.get("command"):
        stop = array("d", sum(command["stop"] or [], [])).tobytes()
        command = command_of({**command, "stop": stop}, 3, is_base=True)
    velocity = lease.next(command, event["atMs"])
    if event.get("writeFails"):
        lease.refused("refused")
    written = list(velocity) if lease.has_acknowledged and not event.get("writeFails") else None
    fault = lease.fault and lease.fault["code"]
    return {**event, "written": written, "state": {"lease": lease.id, "epoch": lease.epoch, "fault": fault}}


for case in vectors["cases"]:
    lease, keys, results = Lease(1), Keys(), []
    for event in case["events"]:
        if event["do"] == "connect":
            lease = Lease(vectors["leaseTtlMs"], lease.epoch, None, keys, is_base=True)
            rest = Rest(vectors["stillBelow"], vectors["restMs"])
        results.append(event if event["do"] == "connect" else period(lease, rest, event))
    print(json.dumps({**case, "events": results}))
