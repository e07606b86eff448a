// A 64-bit id in a call's arguments must be shown, compared and saved digit for digit.

/** Absent in older browsers, which round such a number. A form then refuses to save it. */
const raw = JSON as { rawJSON?: (text: string) => object; isRawJSON?: (value: unknown) => boolean };

export const isLongNumber = (value: unknown) => raw.isRawJSON?.(value) === true;

/** `JSON.stringify` writes the result back as it was read. */
export const parseJson = (text: string): unknown =>
  JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && context?.source && raw.rawJSON
      ? raw.rawJSON(context.source)
      : value,
  );

/** The options of a call whose answer holds arguments. */
export const EXACT = { parseJson };
