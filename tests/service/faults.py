"""A library that is preloaded to make the real programs fail. Files in the working folder set each fault off."""

import os
import subprocess

import pytest

SOURCE = """
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
bool exists(const char* name) { return access(name, F_OK) == 0; }
int descend(volatile char* above) {
  volatile char frame[1000] = {*above};
  return descend(frame) + frame[1];
}
// Opening a GIF waits for `go`, so that a test can first have its jobs accepted, and then crashes.
extern "C" int DGifOpen() {
  char name[] = "decoding-XXXXXX";
  close(mkstemp(name));
  while (!exists("go")) usleep(1000);
  char top = 0;
  if (exists("kill")) raise(SIGKILL);
  return exists("overflow") ? descend(&top) : raise(SIGSEGV);
}
// With `hang`, the first helper that copies a file for OpenCV writes down its ID and hangs. With `poison`, each dies.
extern "C" int memfd_create(const char* name, unsigned flags) {
  char pid[16];
  sprintf(pid, "%d", getpid());
  if (strcmp(name, "image") == 0 && exists("poison")) raise(SIGKILL);
  if (strcmp(name, "image") == 0 && exists("hang") && symlink(pid, "stuck") == 0) pause();
  return syscall(SYS_memfd_create, name, flags);
}
// The first helper that comes to its message number N is killed, if there is a file `kill-at-N`.
extern "C" ssize_t send(int socket, const void* bytes, size_t size, int flags) {
  static int sent = 0;
  const int earlier = errno;
  char name[32];
  sprintf(name, "kill-at-%d", ++sent);
  if (strncmp(program_invocation_short_name, "pixstat-", 8) == 0 && unlink(name) == 0) raise(SIGKILL);
  errno = earlier;
  return syscall(SYS_sendto, socket, bytes, size, flags, 0, 0);
}
"""


@pytest.fixture(scope="session")
def faulty_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    command = ["g++", "-w", "-shared", "-fPIC", "-x", "c++", "-", "-o", library]
    subprocess.run(command, input=SOURCE.encode(), check=True)
    return library


@pytest.fixture
def faults(monkeypatch, faulty_library):
    monkeypatch.setenv("LD_PRELOAD", str(faulty_library))
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0")
