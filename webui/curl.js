// A request as a command for a POSIX shell.

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curlCommand(url, request, format, needsKey) {
  return [
    `curl --fail ${quoted(url)}`,
    needsKey && '-H "Authorization: Bearer $COSYVOICE_LITE_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify({ ...request, format, as_streamed: true }))}`,
    `-o speech.${format}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}
