export * from './discovery-tools';
export * from './outline';
export * from './searchable';
export * from './shallow-schema';
export * from './steps';
export * from './tool-index';
