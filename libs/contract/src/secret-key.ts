// An entry of its own, so that commands which only call tools do not load the contract.

/** Secrets are matched by this form of their name. */
export const secretKey = (name: string) => name.toUpperCase().replaceAll(/[^A-Z0-9_]/g, '_');
