/** A constructed style sheet, which a page's `style-src` does not forbid as it does a `<style>`. */
export function css(strings: TemplateStringsArray, ...values: string[]): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(String.raw(strings, ...values));
  return sheet;
}
