// Long texts: a file, its chapters, and the job that speaks it.

export function setUpLong() {}
