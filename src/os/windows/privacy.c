#include "os/windows/privacy.h"

#include "os/mutex.h"

#include <aclapi.h>

/* To a folder, the first two mean adding files and folders. */
#define RIGHTS_TO_CHANGE                                                                         \
    (FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | DELETE | WRITE_DAC | WRITE_OWNER | \
     GENERIC_WRITE | GENERIC_ALL)

static struct {
    TOKEN_USER token;
    char room_for_id[SECURITY_MAX_SID_SIZE];
} user;
static SECURITY_ATTRIBUTES attributes = {.nLength = sizeof attributes};

/* A protected list inherits nothing from the parent folder, which may be open to all. */
static void describe_user(void) {
    static SECURITY_DESCRIPTOR descriptor;
    static struct {
        ACL list;
        ACCESS_ALLOWED_ACE entry;
        char room_for_id[SECURITY_MAX_SID_SIZE];
    } access;
    HANDLE token;
    DWORD size;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return;
    if (GetTokenInformation(token, TokenUser, &user, sizeof user, &size) &&
        InitializeAcl(&access.list, sizeof access, ACL_REVISION) &&
        AddAccessAllowedAceEx(&access.list, ACL_REVISION,
                              OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE, FILE_ALL_ACCESS,
                              user.token.User.Sid) &&
        InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION) &&
        SetSecurityDescriptorDacl(&descriptor, TRUE, &access.list, FALSE) &&
        SetSecurityDescriptorControl(&descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED))
        attributes.lpSecurityDescriptor = &descriptor;
    CloseHandle(token);
}

SECURITY_ATTRIBUTES *ebb_private_attributes(void) {
    static ebb_once once = EBB_ONCE_INIT;
    ebb_call_once(&once, describe_user);
    return attributes.lpSecurityDescriptor ? &attributes : NULL;
}

static bool is_trusted(PSID id) {
    return EqualSid(id, user.token.User.Sid) || IsWellKnownSid(id, WinLocalSystemSid) ||
           IsWellKnownSid(id, WinBuiltinAdministratorsSid);
}

/* Every kind of entry starts with a header and a mask. Only the plain grant is understood. */
static bool lets_no_other_write(ACCESS_ALLOWED_ACE *entry) {
    return entry->Header.AceType == ACCESS_DENIED_ACE_TYPE ||
           entry->Header.AceFlags & INHERIT_ONLY_ACE || !(entry->Mask & RIGHTS_TO_CHANGE) ||
           (entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && is_trusted(&entry->SidStart));
}

/* A file without a list, as on FAT, is open to all. */
bool ebb_is_private(HANDLE file) {
    PSID owner;
    ACL *list;
    PSECURITY_DESCRIPTOR descriptor;
    if (!ebb_private_attributes() ||
        GetSecurityInfo(file, SE_FILE_OBJECT,
                        OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL, &list,
                        NULL, &descriptor) != ERROR_SUCCESS)
        return false;
    bool is_private = owner && list && is_trusted(owner);
    for (DWORD i = 0; is_private && i < list->AceCount; i++) {
        void *entry;
        is_private = GetAce(list, i, &entry) && lets_no_other_write(entry);
    }
    LocalFree(descriptor);
    return is_private;
}
