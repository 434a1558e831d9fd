// Waits in places where Duktape's own C frames lie between the script and the native function.
function say(text) {
  if (id < 2) print(id + ": " + text);
}

say("replacing");
var digits = "abc".replace(/./g, function (letter) {
  yield();
  return letter.charCodeAt(0) - 96;
});

say("parsing");
var parsed = JSON.parse('{"count": 20}', function (key, value) {
  yield();
  return key === "count" ? value + id : value;
});

var caught = 0;
try {
  [1, 2, 3].forEach(function (value) {
    yield();
    if (value === 2) throw new RangeError("thrown after a wait");
  });
} catch (error) {
  yield();
  say("caught: " + error.message);
  caught = 100;
} finally {
  sleep(1);
}

Number(digits) + parsed.count + caught;
