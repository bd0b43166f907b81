#!/busybox sh
# shellcheck shell=dash
# The first process of the machine that booted.py starts. Each line from the console names a script
# in /exchange, which it runs.
set -e
/busybox mkdir -p /busybox.d /debian /dev /etc /exchange /proc /product /shared_tests /sys /tmp
/busybox mkdir -p /usr/local
/busybox --install -s /busybox.d
export PATH=/usr/local/bin:/usr/bin:/bin:/busybox.d
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/shm
mount -t tmpfs tmpfs /dev/shm
mount -t tmpfs tmpfs /tmp
ip link set lo up
for module in /modules/*; do insmod "$module"; done

share() { /busybox mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"; }
share exchange /exchange cache=none
share debian /debian ro,cache=loose
share tests /shared_tests ro,cache=loose
share product /product ro,cache=loose
cp -r /product/bin /product/lib /usr/local
for folder in lib usr/lib bin usr/bin; do
    /busybox mkdir -p "/$folder"
    /busybox mount --bind "/debian/$folder" "/$folder"
done

stty -echo
echo "init: ready"
while read -r script; do
    /bin/dash "/exchange/$script" </dev/null || true
    echo "init: ready"
done
