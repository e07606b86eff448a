import { type ComponentType, PureComponent, Suspense, lazy } from 'react';

const load = () => import('./markdown-renderer');

let Renderer: ComponentType<{ text: string }> = lazy(load);

/** So that the first reply is not drawn raw. A lazy component shows its fallback even when its module is there. */
export const preloadMarkdown = () =>
  void load().then(
    (module) => (Renderer = module.default),
    () => undefined,
  );

/** More than 20 quotes and lists in one another, which take the parser seconds. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){21}/m;

/** Shows the text as it is while the renderer loads, and if that or the rendering fails. */
export class Markdown extends PureComponent<{ children: string }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError = () => ({ hasFailed: true });

  override render() {
    const text = this.props.children;
    const asItIs = <p className="prose">{text}</p>;
    return (
      <div className="markdown" dir="auto">
        {this.state.hasFailed || TOO_DEEP.test(text) ? (
          asItIs
        ) : (
          <Suspense fallback={asItIs}>
            <Renderer text={text} />
          </Suspense>
        )}
      </div>
    );
  }
}
