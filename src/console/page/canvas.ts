import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";

// What a panel that paints on a canvas must be told, because CSS cannot do it for that panel.

/** The value of one of the theme's variables, such as `sent`. */
export function themeValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function useIsDark(): boolean {
  const [query] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [isDark, setIsDark] = useState(query.matches);
  useEffect(() => {
    const follow = (): void => setIsDark(query.matches);
    query.addEventListener("change", follow);
    return () => query.removeEventListener("change", follow);
  }, [query]);
  return isDark;
}

export interface Surface {
  readonly width: number;
  readonly height: number;
  /** Whether it is on screen, or about to be, and has a size. */
  readonly isShown: boolean;
}

export function useSurface(element: RefObject<HTMLElement | null>): Surface {
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [isNear, setIsNear] = useState(false);
  useEffect(() => {
    const observers = [
      new ResizeObserver(([{ contentRect }]) =>
        setSize({ width: Math.round(contentRect.width), height: Math.round(contentRect.height) }),
      ),
      new IntersectionObserver((seen) => setIsNear(seen[seen.length - 1].isIntersecting), {
        rootMargin: "100px",
      }),
    ];
    for (const observer of observers) if (element.current) observer.observe(element.current);
    return () => {
      for (const observer of observers) observer.disconnect();
    };
  }, [element]);
  return { ...size, isShown: isNear && size.width > 0 };
}
