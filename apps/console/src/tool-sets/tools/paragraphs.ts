import { plain } from '../../ui/format';

/** An operation's description begins with its summary, which often has no full stop to set it apart. */
export const paragraphsOf = (description = '') =>
  description.split(/\n\s*\n/).flatMap((paragraph) => plain(paragraph) || []);
