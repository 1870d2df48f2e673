"""What a user does on the page, for the browser tests."""

from support.server import wait_until

PIPER = "en_US-tiny-low"
SENTENCES = ["The first sentence is here.", "A second one follows it.", "And the third is the last."]
TEXT = " ".join(SENTENCES)

# Lets the server's own lines through to the page only as `allowed` rises: a voice as slow as the test likes.
GATE = """
window.allowed = 0;
const realFetch = fetch;
window.fetch = async (url, options) => {
  const response = await realFetch(url, options);
  if (!String(url).endsWith("/stream")) return response;
  const lines = (await response.text()).split(/(?<=\\n)/);
  let sent = 0;
  return new Response(new ReadableStream({
    async pull(controller) {
      const { signal } = options;
      while (sent >= allowed && !signal.aborted) await new Promise((resolve) => setTimeout(resolve, 20));
      signal.throwIfAborted();
      if (sent === lines.length || window.cut) return controller.close();
      const bytes = new TextEncoder().encode(lines[sent++]);
      controller.enqueue(bytes.slice(0, 99));
      controller.enqueue(bytes.slice(99));
    },
  }));
};
"""


def speak(page, text, voice=PIPER):
    page.select_option(
        "#voice", page.locator(f"#voice option[value^='{voice}']").first.get_attribute("value")
    )
    page.fill("#text", text)
    page.press("#text", "Control+Enter")


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path().read_bytes()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def held(page, pattern, method="GET"):
    """The requests that match, each waiting for the test to call its `continue_()`."""
    routes = []
    page.route(
        pattern, lambda route: routes.append(route) if route.request.method == method else route.fallback()
    )
    return routes


def first_held(page, routes):
    """The first of `held`'s requests, once it is there. Playwright reports them only while it is called."""
    return wait_until(lambda: page.evaluate("0") or routes, "the request")[0]


def answering(pattern, reply):
    """For `visit`'s `before`: such requests get this JSON in place of the server's."""
    return lambda page: page.route(pattern, lambda route: route.fulfill(json=reply))
