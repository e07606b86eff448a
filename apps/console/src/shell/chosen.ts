import { useLocalStorage } from '@mantine/hooks';

/** Where an address that names no workspace leads. */
const useChosen = (key: string) =>
  useLocalStorage({ key, defaultValue: '', getInitialValueInEffect: false, sync: false });

export const useChosenAccount = () => useChosen('account');
export const useChosenWorkspace = () => useChosen('workspace');
