/** Starts the team's part of the annotator page. */
export function mountTeam(host: unknown): void {
  void host;
}
