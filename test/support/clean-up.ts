// Test files share their modules, so a hook that a module adds as it loads would serve only the first of them.
export const cleanUps = [];

export const afterEachFile = (cleanUp) => cleanUps.push(cleanUp);
