# The tiny model uses no adrp, which would tie the image to one place in a page. libc calls back
# into the image, which therefore needs landing pads.
zprof_add_bootstrap(aarch64 4 -mcmodel=tiny -mbranch-protection=bti)
