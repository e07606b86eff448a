import { guardTaps } from '@cadenya/sdk/ui';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';

const guard = (root: HTMLDivElement) => guardTaps(root);

/** For content that shifts by itself: a control in it takes no press until it has been still for a moment. */
export const TapGuard = ({ children }: { children: ReactNode }) => <Stack ref={guard}>{children}</Stack>;
