"""The command line: load, call one public function, render."""
