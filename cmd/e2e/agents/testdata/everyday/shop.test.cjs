const fs = require("node:fs");
const http = require("node:http");

const server = http.createServer((_, response) => response.end(require("price")));
server.listen(0, "127.0.0.1", async () => {
  const response = await fetch(`http://127.0.0.1:${server.address().port}`);
  fs.writeFileSync("node.out", await response.text());
  server.close();
});
