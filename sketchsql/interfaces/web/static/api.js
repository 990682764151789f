// Calls to the server.

// The token comes in the link's fragment, which browsers send to nobody, and leaves the address bar at once.
function takeToken() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (token) {
    sessionStorage.setItem("token", token);
    history.replaceState(null, "", location.pathname);
  }
  return token;
}
takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

export async function request(path, body, signal) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body && JSON.stringify(body),
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is sketchsql serve still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Error(problem.error);
}

export const call = async (path, body, signal) => (await request(path, body, signal)).json();
