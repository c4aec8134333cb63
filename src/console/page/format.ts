/** `12.345 s`, or `61:02.345` from one minute on. */
export function seconds(ms: number, decimals = 3): string {
  const total = Number((ms / 1000).toFixed(decimals));
  if (total < 60) return `${total.toFixed(decimals)} s`;
  const rest = (total % 60).toFixed(decimals).padStart(decimals === 0 ? 2 : decimals + 3, "0");
  return `${Math.floor(total / 60)}:${rest}`;
}

export const figure = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(4)));

export const percent = (share: number): string => `${share * 100}%`;
