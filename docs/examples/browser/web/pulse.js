// A worker that only keeps time. A hidden page gets no frames and about one timer a second, but a
// worker's timers run on, and so do its messages to the page.
setInterval(() => postMessage(null), 1000 / 60);
