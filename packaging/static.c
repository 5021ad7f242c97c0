/* Linked into the static program alone. */
#include <nss.h>

/* Other sources of users are modules that glibc loads, and they need the glibc of their machine. */
__attribute__((constructor)) static void look_up_users_in_files(void)
{
	__nss_configure_lookup("passwd", "files");
}
