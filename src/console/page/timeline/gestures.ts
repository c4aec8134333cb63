import type { RefObject } from "preact";
import { useRef } from "preact/hooks";
import { timeAt } from "../shell/ranges.ts";
import type { Cursor } from "../shell/use-cursor.ts";
import { shareAcross } from "./axis.ts";

/** A press that moves less than this is a click. */
const SLACK_PX = 4;
const WHEEL_PER_DOUBLING = 250;

/** Handlers for the lanes: a click places the cursor, a drag pans, and the wheel or a pinch zooms. */
export function useGestures(cursor: Cursor, field: RefObject<HTMLElement | null>) {
  const { current: press } = useRef({ xByPointer: new Map<number, number>(), isDrag: false });
  const timeUnder = (x: number): number => timeAt(cursor.range, shareAcross(field.current as Element, x));
  const panBy = (px: number): void => cursor.pan(px / (field.current as Element).clientWidth);
  const lift = (event: PointerEvent): void => void press.xByPointer.delete(event.pointerId);

  return {
    onPointerDown(event: PointerEvent): void {
      if (event.button !== 0) return;
      press.xByPointer.set(event.pointerId, event.clientX);
      press.isDrag = press.xByPointer.size > 1;
    },
    onPointerMove({ pointerId, clientX, currentTarget }: PointerEvent): void {
      const lastX = press.xByPointer.get(pointerId);
      if (lastX === undefined || (!press.isDrag && Math.abs(clientX - lastX) < SLACK_PX)) return;
      press.isDrag = true;
      // Not before now, or a click would never reach a chunk's button.
      (currentTarget as Element).setPointerCapture(pointerId);
      press.xByPointer.set(pointerId, clientX);
      const otherX = [...press.xByPointer].find(([id]) => id !== pointerId)?.[1];
      const gapTo = (x: number): number => Math.max(SLACK_PX, Math.abs(x - (otherX ?? 0)));
      if (otherX === undefined) panBy(lastX - clientX);
      else cursor.zoom(gapTo(lastX) / gapTo(clientX), timeUnder(otherX));
    },
    onPointerUp(event: PointerEvent): void {
      const isClick = press.xByPointer.has(event.pointerId) && !press.isDrag;
      const isOnTrack = (event.target as Element).closest("button, .lane-name") === null;
      if (isClick && isOnTrack) cursor.setCursor(Math.round(timeUnder(event.clientX)));
      lift(event);
    },
    onPointerCancel: lift,
    onPointerLeave: lift,
    onWheel(event: WheelEvent): void {
      event.preventDefault();
      const { deltaX, deltaY, shiftKey, clientX } = event;
      if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) panBy(deltaX || deltaY);
      else cursor.zoom(2 ** (deltaY / WHEEL_PER_DOUBLING), timeUnder(clientX));
    },
  };
}
