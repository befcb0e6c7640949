# Lints the replay page and tests it in a browser; tests bullet3d.love and its example in LÖVE.

stage install_packages chromium fonts-dejavu-core
stage make demo
stage make lint-web
stage make test-replay
stage make test-love
