// Each module looks for its own elements, and does nothing on a page without them.
import "./decisions.js";
import "./dialogs.js";
import "./filters.js";
import "./keys.js";
import "./missed.js";
import "./names.js";
import "./search.js";
import "./upload.js";
import "./watch.js";
