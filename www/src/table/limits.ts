export const MAX_FILE_MB = 100;
/** The reader enforces it. This copy is for the invitation, which is shown before the reader is fetched. */
export const MAX_ROWS = 500_000;
export const MAX_TOPICS = 20;
/** The filter lists only the largest groups. */
export const MAX_GROUPS = 500;
