/** What word processors, web pages and other locales put in the place of plain characters. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/, "a non-breaking, wide or invisible space. Use plain spaces."],
  [/[\u2018-\u201e]/, "curly quotes. Use straight ones."],
  [/[\u2212\u2013]\.?\d/, "a typographic minus sign. Type it as a plain hyphen."],
  [/\d,\d/, "a comma in a number. Use a point as decimal mark."],
];

/** The cause and the fix, to follow "it has". Only for text that has failed already, where it is the likely cause. */
export function slipIn(text: string): string | undefined {
  return SLIPS.find(([pattern]) => pattern.test(text))?.[1];
}
