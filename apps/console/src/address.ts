import { baseUrl } from './api';

/** The server's own path, which is empty unless a proxy serves it under one. */
export const rootPath = new URL(baseUrl).pathname.replace(/\/$/, '');

/** Part of the router's base, so that every link in the page names it too. */
export const workspaceInAddress = /^\/w\/(\w+)(\/|$)/.exec(location.pathname.slice(rootPath.length))?.[1];

export const pathOfWorkspace = (id: string) => `${rootPath}/w/${id}`;
