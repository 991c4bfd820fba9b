import type { Viewer } from "./viewer";

const PROFILE_DEGREES = 90;
const SWING_MS = 9000;

/** The button swings the face from profile to profile, until it is pressed again or the face is turned. */
export function wireTurntable(button: HTMLElement, current: () => Viewer): void {
  let frame = 0;
  const stop = () => {
    cancelAnimationFrame(frame);
    button.ariaPressed = "false";
  };
  button.addEventListener("click", () => {
    if (button.ariaPressed === "true") return stop();
    button.ariaPressed = "true";
    const [viewer, start] = [current(), performance.now()];
    let { yaw } = viewer.camera;
    const phase = Math.asin(Math.min(Math.max(yaw / PROFILE_DEGREES, -1), 1));
    const step = () => {
      if (Math.abs(viewer.camera.yaw - yaw) > 1e-6) return stop();
      yaw = PROFILE_DEGREES * Math.sin(phase + (2 * Math.PI * (performance.now() - start)) / SWING_MS);
      viewer.turn({ yaw });
      frame = requestAnimationFrame(step);
    };
    step();
  });
}
