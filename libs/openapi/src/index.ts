export { BODY } from './arguments';
export * from './build-request';
export * from './file-value';
export { fallbackNameOf, withHash } from './names';
export * from './operation';
export { isJsonType } from './media-types';
export { sampleOf } from './sample';
export { percentEncode } from './serialize-value';
export * from './type-names';
