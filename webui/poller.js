// Following the server's long work: installs and jobs alike.

export const BUSY_MS = 1000;
export const RETRY_MS = 4000;

export const isActive = (task) => task.state === "queued" || task.state === "running";

/**
 * A function that fetches the news now, and settles once news at least that new has been taken.
 * `take` is given what `load` gave, or `{problem}`. It returns the milliseconds until the next look, if any.
 */
export function poller(load, take) {
  let [latest, timer, looking] = [0];
  const refresh = () => (looking = look(++latest));
  async function look(turn) {
    const news = await load().catch((problem) => ({ problem }));
    if (turn !== latest) return looking;
    clearTimeout(timer);
    const wait = take(news);
    if (news.problem?.code === "unauthorized") return; // the user declined to give the key
    if (news.problem || wait) timer = setTimeout(refresh, news.problem ? RETRY_MS : wait);
  }
  return refresh;
}
