import { MathUtils, PerspectiveCamera, Sphere, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const FIELD_DEGREES = 32;
const HALF_FIELD_TAN = Math.tan(MathUtils.degToRad(FIELD_DEGREES / 2));
const TOWARDS_CAMERA = new Vector3(0.85, -1, 0.62).normalize();
const TURN_RAD = Math.PI / 18;
const ZOOM = 0.75;

export type Move = "left" | "right" | "up" | "down" | "in" | "out";

/** A camera that orbits its subject, and keeps the user's angle and zoom when the subject moves. */
export class Viewpoint {
  readonly camera = new PerspectiveCamera(FIELD_DEGREES, 1, 0.003, 60);
  private readonly controls: OrbitControls;
  private readonly subject = new Sphere();

  constructor(canvas: HTMLCanvasElement, onChange: () => void) {
    this.camera.up.set(0, 0, 1);
    // The wheel scrolls the page until the picture has been picked. This must come before the controls.
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && document.activeElement !== canvas) event.stopImmediatePropagation();
      },
      { passive: true },
    );
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { minDistance: 0.01, maxDistance: 20 });
    this.controls.addEventListener("change", onChange);
    canvas.style.touchAction = "pan-y";
  }

  get distanceM(): number {
    return this.controls.getDistance();
  }

  /** At the subject's distance. */
  pxPerM(heightPx: number): number {
    return heightPx / (2 * HALF_FIELD_TAN * this.distanceM);
  }

  frame({ center, radius }: Sphere): void {
    const distanceM = radius / Math.sin(Math.atan(HALF_FIELD_TAN * Math.min(1, this.camera.aspect)));
    this.subject.set(center, radius);
    this.controls.target.copy(center);
    this.camera.position.copy(center).addScaledVector(TOWARDS_CAMERA, distanceM);
    this.controls.update();
  }

  follow(subject: Sphere): void {
    const { target } = this.controls;
    const { position } = this.camera;
    position.sub(target).multiplyScalar(subject.radius / this.subject.radius);
    position.add(target.add(subject.center).sub(this.subject.center));
    this.subject.copy(subject);
  }

  move(move: Move): void {
    if (move === "in" || move === "out") this.controls.dollyIn(move === "in" ? ZOOM : 1 / ZOOM);
    else if (move === "up" || move === "down") this.controls.rotateUp(move === "up" ? TURN_RAD : -TURN_RAD);
    else this.controls.rotateLeft(move === "left" ? TURN_RAD : -TURN_RAD);
  }

  close(): void {
    this.controls.dispose();
  }
}
