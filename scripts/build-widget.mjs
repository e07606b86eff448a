// Builds widget.js, which sites embed, and the panel that it loads when a chat is first shown.
import { build } from 'rolldown';
import { licenceNotices } from './licence-notices.mjs';

const squeezeCss = (code) => code.replaceAll(/\/\*.*?\*\/|(?<=[{};:,])\s+| (?=\{)|;(?=\s*\})/g, '');
const squeezeHtml = (code) => code.replaceAll(/(?<=[>}])\n +(?=<|\$\{)/g, '').replaceAll(/\n +/g, '\n');

/** The minifier leaves template literals alone, and the widget's markup and styles are in them. */
const unindent = {
  name: 'unindent',
  transform: {
    filter: { id: /apps\/widget\/src/ },
    handler: (code, id) => (id.includes('/styles/') ? squeezeCss(code) : squeezeHtml(code)),
  },
};

const minified = { minify: true, comments: { legal: true, annotation: false, jsdoc: false } };

export async function buildWidget(dir) {
  // One file, since a browser may remember for good that one of a module's own imports failed.
  const { output } = await build({
    input: { panel: 'apps/widget/src/panel.ts' },
    platform: 'browser',
    plugins: [unindent, licenceNotices('notices.txt')],
    output: { ...minified, dir: `${dir}/widget`, entryFileNames: '[name]-[hash].js', codeSplitting: false },
  });
  await build({
    input: 'apps/widget/src/widget.ts',
    platform: 'browser',
    plugins: [unindent],
    transform: { define: { PANEL_PATH: JSON.stringify(`widget/${output[0].fileName}`) } },
    output: { ...minified, file: `${dir}/widget.js`, format: 'iife' },
  });
}
