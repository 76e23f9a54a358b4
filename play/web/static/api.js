// Talking to the server.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function ask(route, message = {}) {
  let response;
  try {
    response = await fetch(`api/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(message),
    });
  } catch {
    throw new Refusal("the server does not answer; is “pigpen play” still running?", 0);
  }
  const answer = await response
    .json()
    .catch(() => ({ error: "the server failed; see its terminal" }));
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}
