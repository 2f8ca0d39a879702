// What `splitray view` tells its page. A static site has one with no scene.
import type { LoadOptions, PictureSettings } from '../session/renderer-types.ts';

export interface ServedFile {
  /** As the scene names it. */
  name: string;
  url: string;
  /** As a job names it. */
  path: string;
}

export interface Session {
  /** The first is the model. */
  files?: ServedFile[];
  environment?: ServedFile;
  settings?: PictureSettings;
  reading?: Omit<LoadOptions, 'signal'>;
  /** Why the scene can no longer be read. */
  error?: string;
}
