// A rule is an overlay that does one thing, as a form holds it.
import type { Overlay } from '@cadenya/sdk';

export interface Rule {
  action: 'pin' | 'remove' | 'set' | 'free' | 'transform';
  path?: string;
  pinnedParameter?: string;
  isOptional?: boolean;
  value?: string;
  template?: string;
  /** `kept` is a selector that the form cannot show. */
  scope: 'having' | 'named' | 'all' | 'kept';
  names?: string[];
}

type Doing = Omit<Rule, 'scope' | 'names'>;
type ParameterAction = NonNullable<Overlay['parameterActions']>[number];

function doingOf(action: ParameterAction): Doing {
  if (action.type === 'remove') return { action: 'remove', path: action.remove.path };
  if (action.type === 'set') return { action: 'set', path: action.set.path, value: action.set.valueTemplate };
  const { path, pinnedParameter, onMissing } = action.pin;
  return { action: 'pin', path, pinnedParameter, isOptional: onMissing === 'ON_MISSING_SKIP' };
}

const doingsOf = ({ parameterActions = [], freePaths = [], resultActions = [] }: Overlay): Doing[] => [
  ...parameterActions.map(doingOf),
  ...freePaths.map((path): Doing => ({ action: 'free', path })),
  ...resultActions.map(({ transform }): Doing => ({ action: 'transform', template: transform.contentTemplate })),
];

function scopeOf({ selector: { conditions = [] } }: Overlay, path?: string): Pick<Rule, 'scope' | 'names'> {
  const [only, ...others] = conditions;
  if (!only) return { scope: 'all' };
  if (others.length > 0) return { scope: 'kept' };
  if (only.type === 'tools') return { scope: 'named', names: only.tools.names };
  return { scope: only.type === 'hasParameter' && only.hasParameter.path === path ? 'having' : 'kept' };
}

/** Undefined for an overlay that does several things, or none. */
export function ruleOf(overlay: Overlay): Rule | undefined {
  const [doing, ...others] = doingsOf(overlay);
  return doing && others.length === 0 ? { ...doing, ...scopeOf(overlay, doing.path) } : undefined;
}

function actionsOf({ action, path = '', ...rule }: Rule, before?: Overlay): Partial<Overlay> {
  switch (action) {
    case 'pin': {
      const onMissing = rule.isOptional ? 'ON_MISSING_SKIP' : 'ON_MISSING_FAIL';
      const pinnedParameter = rule.pinnedParameter ?? path.split('.').at(-1)!;
      return { parameterActions: [{ type: 'pin', pin: { path, pinnedParameter, onMissing } }] };
    }
    case 'remove':
      return { parameterActions: [{ type: 'remove', remove: { path } }] };
    case 'set':
      return { parameterActions: [{ type: 'set', set: { path, valueTemplate: rule.value ?? '' } }] };
    case 'free':
      return { freePaths: [path] };
    default: {
      const transform = { ...before?.resultActions?.[0]?.transform, contentTemplate: rule.template! };
      return { resultActions: [{ type: 'transform', transform }] };
    }
  }
}

function selectorOf({ scope, path, names }: Rule, before?: Overlay): Overlay['selector'] {
  if (scope === 'having') return { conditions: [{ type: 'hasParameter', hasParameter: { path: path! } }] };
  if (scope === 'named') return { conditions: [{ type: 'tools', tools: { names } }] };
  return scope === 'kept' ? before!.selector : {};
}

function newKey({ action, path = 'result' }: Rule, others: Overlay[]): string {
  const stem = `${action}-${path}`.slice(0, 56);
  let key = stem;
  for (let count = 2; others.some((other) => other.key === key); count++) key = `${stem}-${count}`;
  return key;
}

/** Whatever else the overlay `before` had stays. */
export const overlayOf = (rule: Rule, others: Overlay[], before?: Overlay): Overlay => ({
  key: newKey(rule, others),
  ...before,
  selector: selectorOf(rule, before),
  ...actionsOf(rule, before),
});

const sentenceOf = ({ action, path, pinnedParameter, isOptional, value }: Doing) =>
  ({
    pin: `Pins ${path} to the caller's ${pinnedParameter}${isOptional ? ', if it is given' : ''}`,
    remove: `Hides ${path}`,
    set: `Sets ${path} to “${value}”`,
    free: `Leaves ${path} to the model`,
    transform: 'Reshapes the result',
  })[action];

/** What an overlay does, in words. */
export function describe(overlay: Overlay): string {
  const exposure = overlay.widgetArgumentExposure?.enabled ? ["Shows the arguments to a widget's visitor"] : [];
  return [...doingsOf(overlay).map(sentenceOf), ...exposure].join('. ') || 'Does nothing';
}
