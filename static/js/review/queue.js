// Choosing a filter applies it. With the keyboard it waits for Enter, so that lists can be browsed.

const form = document.getElementById("filters");
let byPointer = false;
form.onpointerdown = () => (byPointer = true);
form.onkeydown = () => (byPointer = false);
form.onchange = ({ target }) => byPointer && target.matches("select") && form.requestSubmit();
