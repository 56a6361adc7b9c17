// unpdf 3's PDF.js uses built-ins that Node 20 lacks. Only the reading process loads this, never a user's.
import "core-js/stable/index.js";
