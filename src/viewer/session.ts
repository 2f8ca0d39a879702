// What `splitray view` tells its page. A static site has one with no scene. Jobs' paths are absolute here.
import type { Job, LoadOptions, PictureSettings } from '../api/browser.ts';

export interface ServedFile {
  /** Its path from a folder that holds them all, as the models spell it. */
  name: string;
  url: string;
  /** As a job names it. */
  path: string;
}

export interface Session extends Pick<Job, 'scene' | 'objects'> {
  /** The models, and the files that they name. */
  files?: ServedFile[];
  /** By path, the URLs of the other files, which the renderer fetches when `settings` name them. */
  links?: Record<string, string>;
  environment?: ServedFile;
  settings?: PictureSettings;
  reading?: Omit<LoadOptions, 'signal'>;
  /** Why the scene can no longer be read. */
  error?: string;
}
