#!/bin/sh
# with_package.sh PACKAGE HIDDEN... -- COMMAND...
# In a private mount namespace: installs the .deb over throwaway layers, hides the given folders,
# and runs the command as an ordinary user. The working folder holds the layers.
set -eu
package=$1
shift
mkdir layers
mount -t tmpfs layers layers

if [ "$(awk '{ print $3 }' /proc/self/uid_map)" != 1 ]; then
    for folder in usr etc var; do
        mkdir "layers/$folder" "layers/$folder.work"
        mount -t overlay overlay "/$folder" \
            -o "lowerdir=/$folder,upperdir=$PWD/layers/$folder,workdir=$PWD/layers/$folder.work"
    done
    PATH=$PATH:/usr/sbin:/sbin dpkg --no-triggers --install "$package" >/dev/null
    as_user='setpriv --reuid=65534 --regid=65534 --clear-groups'
else
    # Root of a user namespace cannot change dpkg's database, so the files alone are laid over /usr.
    dpkg-deb --extract "$package" layers
    mount -t overlay overlay /usr -o "lowerdir=$PWD/layers/usr:/usr"
    as_user='unshare --map-user=1000'
fi

while [ "$1" != -- ]; do
    mount -t tmpfs hidden "$1"
    shift
done
shift
# shellcheck disable=SC2086 # it holds a command and its options
exec $as_user "$@"
